"""A failure counts even if Temporal never heard of it."""

import dataclasses
import secrets

import pytest
from temporalio.testing import ActivityEnvironment

from studiobay.acts.calls import Failed, TryAgain
from studiobay.base.problems import Refusal
from studiobay_activities.temporal.failure_counts import counting_failures


def test_attempts_that_were_given_up_for_dead_still_use_up_the_tries():
    environment, counts = ActivityEnvironment(), []
    environment.info = dataclasses.replace(environment.info, workflow_run_id=secrets.token_hex())

    def attempt():
        with counting_failures() as failures:
            counts.append(failures)
            raise TryAgain("The line is down.") if failures < 2 else Failed("The line is down for good.")

    for ending in TryAgain, TryAgain, Refusal, Refusal:
        with pytest.raises(ending, match="line is down"):
            environment.run(attempt)

    assert counts == [0, 1, 2]
