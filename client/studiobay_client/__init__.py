"""The typed client. All it does is start workflows, and send signals and queries, with plain JSON."""

from studiobay.decision import DecisionReceipt, Gate
from studiobay.problems import Refusal
from studiobay.replies import LogLine, ProjectView, Report
from studiobay.requests import PlanRequest, ProductionRequest
from studiobay.status import Progress, Status
from studiobay_client._run import Run, StepProgress
from studiobay_client._signing import Signer
from studiobay_client._studio import StudioBay

__all__ = [
    "DecisionReceipt",
    "Gate",
    "LogLine",
    "PlanRequest",
    "ProductionRequest",
    "Progress",
    "ProjectView",
    "Refusal",
    "Report",
    "Run",
    "Signer",
    "Status",
    "StepProgress",
    "StudioBay",
]
