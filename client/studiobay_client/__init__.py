"""The typed client. All it does is start workflows, and send signals and queries, with plain JSON."""

from studiobay.problems import Refusal
from studiobay.requests import PlanRequest, ProductionRequest
from studiobay.status import Status
from studiobay_client._run import Run, StepProgress
from studiobay_client._signing import Signer
from studiobay_client._studio import StudioBay

__all__ = ["PlanRequest", "ProductionRequest", "Refusal", "Run", "Signer", "Status", "StepProgress", "StudioBay"]
