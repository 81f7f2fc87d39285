import json
import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from studiobay.base.model import Json
from studiobay.base.problems import Refusal, parse
from studiobay.base.source import SOURCE_ARGUMENT
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._connect import connected, settings
from studiobay_worker.cli._follow import Follower
from studiobay_worker.cli._inputs import Budget, Files, Parameters, RunInputs, parameters, stager


async def new(
    request: Annotated[str, Option(help="What to make, in words.", show_default=False)],
    files: Files = None,
    output: Annotated[
        Path | None,
        Option("--output", "--out", "-o", metavar="FILE", help="JSON, or YAML by its suffix. By default PROJECT.yaml."),
    ] = None,
    assignments: Parameters = None,
    project: Annotated[
        str | None, Option("--project", "-p", help="By default a new one, named after the first file.")
    ] = None,
    budget: Budget = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> bool:
    """Have the producer write a plan to a file, to read, edit and run later. Nothing is run."""
    from studiobay.messages.requests import ProductionRequest

    given, found = RunInputs(files or []), settings()
    if not request.strip():
        raise BadParameter("say what to make.", param_hint="--request")
    is_derived = not project
    if (project := project or given.project) is None:
        raise BadParameter("give recordings, or the --project that has them.")
    output = output or Path(f"{project}.yaml")
    _check_writable(output, force)
    fields = {"project": project, "request": request, "parameters": parameters(assignments), "budget_usd": budget}
    fields |= {"new_project": is_derived}
    async with connected(found) as studio:
        staged = await given.fields(None, stager(found, studio))
        follower = Follower(await studio.start(parse(ProductionRequest, fields | staged | {"plan_only": True})))
        with follower.detachable():
            status = await follower.until(past_gates=True)
    if status.plan is None:
        views.status(status)
        return False
    _write(output, _with_files(status.plan, dict(zip(staged.get("sources", ()), given.files, strict=True)), output))
    command = ["studiobay", "run", "--plan", str(output), "--project", status.project]
    command += [] if budget is None else ["--budget", f"{budget:g}"]
    views.status(status.model_copy(update={"note": f"Wrote {output}. To run it: {shlex.join(command)}"}))
    return True


def _check_writable(output: Path, force: bool) -> None:
    """Before a model is paid for the plan."""
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise Refusal(f"{output} cannot be written.", "Name a file in a folder that exists.")
    if output.exists() and not force:
        raise Refusal(f"{output} exists already.", "Choose another --output, or add --force.")


def _with_files(plan: Json, files: dict[str, str], output: Path) -> Json:
    """The user's own files again, in place of their staged copies, and relative to the plan as `run` reads them."""
    for args in (step["args"] for step in plan["steps"] if SOURCE_ARGUMENT in step.get("args", ())):
        if (file := Path(files[args[SOURCE_ARGUMENT]]).expanduser()).is_file():
            args[SOURCE_ARGUMENT] = os.path.relpath(file.parent.resolve() / file.name, output.parent.resolve())
    return plan


def _write(output: Path, plan: Json) -> None:
    import yaml

    if output.suffix.lower() in (".yaml", ".yml"):
        output.write_text(yaml.safe_dump(plan, sort_keys=False, allow_unicode=True), "utf-8")
    else:
        output.write_text(json.dumps(plan, indent=2, ensure_ascii=False) + "\n", "utf-8")
