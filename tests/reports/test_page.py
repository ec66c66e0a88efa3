import re

from facegauge.reports.page import ACCENT, inline_svg, new_chart

NASTY = ["<script>alert(1)</script>", r"$\nonsense{$", "--> 猫 <img src=x>"]


def chart(description="Wins"):
    figure, axes = new_chart()
    axes.bar(NASTY, [1, 20, 300], color=ACCENT, label=NASTY[1])
    axes.set_yscale("log")
    return inline_svg(figure, description)


def test_users_text_in_a_chart_stays_text():
    svg = chart('"><script>')
    assert "<script" not in svg
    assert "<img" not in svg


def test_a_chart_follows_the_theme_and_needs_nothing_else():
    svg = chart()
    assert "fill: var(--accent)" in svg
    assert "http" not in svg
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', svg)) <= set(re.findall(r'id="(.*?)"', svg))


def test_charts_are_repeatable_and_share_no_ids():
    assert chart() == chart()
    first, second = (set(re.findall(r'id="(.*?)"', chart(name))) for name in "ab")
    assert not first & second
