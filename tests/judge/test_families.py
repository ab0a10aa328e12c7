from collections import Counter

import families


def test_five_commands_agree_with_the_real_loader_on_random_families(tmp_path):
    tally = Counter()
    assert families.disagreements(tmp_path, range(40), tally) == []
    for answer in ("whole index, loads", "whole index, fails", "part index, unknown", "diff"):
        assert tally[answer] > 10


def test_diff_names_a_consumer_that_got_a_symbol_through_a_link_that_is_dropped(tmp_path):
    assert families.disagreements(tmp_path, [20007, 20056, 20100], Counter()) == []
