from overlapcore.plotting.theme import short


def test_a_long_name_keeps_both_ends_and_stays_text():
    assert short("fourteen chars") == "fourteen chars"
    assert short("<b> customers in 2024") == "&lt;b&gt; cus…n 2024"
