"""N-of-1 experiments: propose one, draw its days by lot, follow it, and say what the habit does."""

from tendsto.experiments.cards import news
from tendsto.experiments.course import Course, follow
from tendsto.experiments.habits import Hypothesis
from tendsto.experiments.lines import PlanLine, Standing, card_of
from tendsto.experiments.plan import Plan, check_room, local_today, make_plan
from tendsto.experiments.proposals import Proposal, offer_for_feed, offers

__all__ = [
    "Course",
    "Hypothesis",
    "Plan",
    "PlanLine",
    "Proposal",
    "Standing",
    "card_of",
    "check_room",
    "follow",
    "local_today",
    "make_plan",
    "news",
    "offer_for_feed",
    "offers",
]
