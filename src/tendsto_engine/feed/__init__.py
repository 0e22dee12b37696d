"""What a person reads: findings made from their records, ranked, served and answered."""
