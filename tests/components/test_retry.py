import pytest

from tendsto_components.retry import run


@pytest.mark.parametrize(
    ("script", "status", "tries"),
    [
        ("true", 0, 1),
        ("exit 1", 1, 1),
        ("exit 75", 75, 3),
        ("kill -KILL $$", 137, 3),
        ('[ "$(wc -l < "$0")" = 2 ] || exit 75', 0, 2),
    ],
)
def test_a_step_is_tried_again_if_that_may_help(tmp_path, script, status, tries):
    log = tmp_path / "tries"
    assert run(["sh", "-c", f'echo >> "$0"; {script}', str(log)], retries=2, wait=0) == status
    assert log.read_text() == "\n" * tries
