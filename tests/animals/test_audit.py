import re
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import entropy

from facegauge.animals import AnimalMatcher, AuditPopulation, Cast, Raw, audit_cast
from facegauge.animals.ranking import ARTICLE, BALANCED, Ranker
from facegauge.animals.retest import Agreement, Rate
from facegauge.errors import PhotoError
from facegauge.reports.audit import audit_report
from scripts import cast_docs


@pytest.fixture(scope="module")
def audit():
    return audit_cast()


def test_the_default_is_fair_where_the_articles_method_is_not(audit):
    assert audit.outcome().people == 20_000
    assert audit.outcome().fairness.spread <= 1.15
    assert audit.outcome(BALANCED, AuditPopulation.REAL).fairness.spread <= 1.5
    assert audit.outcome(ARTICLE).fairness.spread > 3
    assert max(audit.outcome(Raw()).fairness.shares) > 0.9
    assert audit.outcome().disordered == 0 < audit.outcome(ARTICLE).disordered


def test_the_audit_sees_a_cast_that_has_lost_its_balance():
    cast = Cast.shipped()
    tampered = cast.replace(animals=[animal.replace(offset=0) for animal in cast.animals])
    assert audit_cast(tampered, size=2000).outcome().fairness.spread > 2


def test_the_figures_hang_together(audit):
    for outcome in audit.outcomes:
        assert outcome.fairness.entropy == pytest.approx(entropy(outcome.fairness.shares, base=2))
        assert all(each.same <= each.shortlisted for each in outcome.jitter)
    for step in audit.alpha_sweep:
        assert (step.changed == 0) == (step.alpha == 0)
        if step.alpha == 0.5:
            assert step.fairness == audit.outcome(ARTICLE, step.population).fairness


def test_the_docs_hold_the_audits_figures(audit):
    page = cast_docs.PAGE.read_text(encoding="utf-8")
    assert len(cast_docs.TABLE.findall(page)) >= 5
    assert page == cast_docs.with_current_tables(page, audit), "run python -m scripts.cast_docs"


def test_agreement_counts_every_ordered_pair_of_photos():
    ranker = Ranker(Cast.shipped())
    photos = ranker.reference.other_photos(ranker.reference.values[:1])[:9]
    pairs = list(permutations(ranker.shortlists(photos).tolist(), 2))
    agreement = Agreement.among(photos, ranker)
    assert agreement.same == pytest.approx(np.mean([a[0] == b[0] for a, b in pairs]))
    assert agreement.shortlisted == pytest.approx(np.mean([a[0] in b for a, b in pairs]))
    assert Agreement.among(photos[:1], ranker).same is None
    assert Agreement.among(photos[[0] * 6], ranker).three_against_three == 1


def test_a_few_people_who_agree_do_not_look_certain():
    assert Rate.over([1, 1, 1, None]).low < 0.7
    many = Rate.over([0, 1] * 200)
    assert (many.low, many.high) == pytest.approx((0.451, 0.549), abs=0.01)


def test_real_photos_are_retested_by_group_and_reported(orl):
    groups = {f"s{number}": "<b>odd</b>" if number % 2 else "even" for number in range(1, 41)}
    audit = audit_cast(size=200, faces=AnimalMatcher().find_people(orl), groups=groups)
    test = audit.retest
    assert test.photos == 400 > test.used > 200
    assert test.balanced.same.value >= 0.42
    assert test.balanced.shortlisted.value >= 0.85
    assert test.balanced.three_against_three.value >= 0.55
    assert sum(group.people for group in test.groups.values()) == test.balanced.people

    page = audit_report(audit)
    assert str(test.groups["even"].same) in page
    assert "&lt;b&gt;odd" in page
    assert "<b>odd" not in page
    assert page.count("<svg") == 11
    assert not re.search(r'<script|(src|href)="(?!data:|#)', page)


def test_photos_with_no_usable_face_are_an_error():
    with pytest.raises(PhotoError, match="none of the 1 photos"):
        audit_cast(faces=[("Ada", PhotoError("no face"))])
