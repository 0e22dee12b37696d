"""Activity annotation on MotionSense. See docs/evaluation/annotation.md."""
