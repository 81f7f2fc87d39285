"""Settings, wiring, the embedded server, the command line and the review page.

All of it is private but `studiobay_worker.testing`.
"""

__all__: list[str] = []
