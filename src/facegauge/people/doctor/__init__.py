"""Finds what is wrong with an enrolment, and says what to do about it. See docs/guide/doctor.md."""

from facegauge.people.doctor.examination import examine
from facegauge.people.doctor.finding import Code, Finding, Fix
from facegauge.people.doctor.probing import Probing, probe

__all__ = ["Code", "Finding", "Fix", "Probing", "examine", "probe"]
