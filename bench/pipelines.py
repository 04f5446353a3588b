"""Generates the pipelines and repositories that are measured."""

from collections.abc import Callable
from pathlib import Path
from textwrap import indent

REPOSITORY_LINES = 240
IACM_SPEC = (
    "workspace: {}\nplatform:\n  os: Linux\n  arch: Amd64\nruntime:\n  type: Cloud\n  spec: {{}}\n"
)


def step(kind: str, name: str, spec: str, timeout: str = "10m") -> str:
    head = f"- step:\n    type: {kind}\n    name: {name}\n    identifier: {name}\n"
    return f"{head}    timeout: {timeout}\n    spec:\n{indent(spec, ' ' * 6)}"


def stage(kind: str, name: str, spec: str, steps: list[str]) -> str:
    head = f"- stage:\n    name: {name}\n    identifier: {name}\n    type: {kind}\n"
    body = f"{spec}execution:\n  steps:\n{indent(''.join(steps), ' ' * 4)}"
    return f"{head}    timeout: 6h\n    spec:\n{indent(body, ' ' * 6)}"


def infrastructure_stage(number: int, workspace: str, faulty: bool) -> str:
    def terraform(command: str) -> str:
        return step("IACMTerraformPlugin", command, f"command: {command}\n")

    key = "key: <+org.identifier>_<+project.identifier>_<+stage.spec.workspace>\n"
    queue = "# One run at a time.\n" + step("Queue", "queue", f"{key}scope: Stage\n", "2h")
    review = step("IACMApproval", "review", "autoApprove: false\n", "1h")
    steps = [terraform("init"), terraform("plan"), review, terraform("apply")]
    steps.insert(2 if faulty else 0, queue)
    return stage("IACM", f"provision_{number}", IACM_SPEC.format(workspace), steps)


def shell(name: str, lines: list[str]) -> str:
    script = indent("".join(f"{line}\n" for line in lines), " " * 6)
    spec = (
        "shell: Bash\nonDelegate: true\nsource:\n  type: Inline\n  spec:\n"
        f"    script: |\n{script}"
        "outputVariables:\n  - name: status\n    type: String\n    value: STATUS\n"
    )
    return step("ShellScript", name, spec)


def checking_stage(number: int, script_lines: int) -> str:
    script = ['STATUS=ok; echo "Checking <+pipeline.variables.region> for <+pipeline.name>"']
    script += [f'./check.sh --part {part} --out "$REPORTS"' for part in range(script_lines)]
    probe = step(
        "Http",
        "probe",
        "url: https://<+pipeline.variables.region>.example.com/health\n"
        "method: GET\nassertion: <+httpResponseCode> == 200\n",
    )
    both = "- parallel:\n" + indent(probe + step("Wait", "settle", "duration: 5m\n"), " " * 4)
    report = shell("report", ["STATUS=<+execution.steps.check.output.outputVariables.status>"])
    return stage("Custom", f"verify_{number}", "", [shell("check", script), both, report])


def pipeline(name: str, lines: int, workspace: str | None = None, faulty: bool = False) -> str:
    """Exactly `lines` lines. A faulty pipeline has a finding in each infrastructure stage."""
    head = (
        f"pipeline:\n  name: {name}\n  identifier: {name}\n  orgIdentifier: default\n"
        "  projectIdentifier: platform\n  tags: {}\n  variables:\n"
        "    - name: region\n      type: String\n      value: eu-west-1\n  stages:\n"
    )

    def pair(number: int, script_lines: int) -> str:
        first = infrastructure_stage(number, workspace or f"{name}_{number}", faulty)
        return indent(first + checking_stage(number, script_lines), " " * 4)

    pairs, spare = divmod(lines - head.count("\n"), pair(0, 0).count("\n"))
    padding = [spare // pairs + (number < spare % pairs) for number in range(pairs)]
    return head + "".join(pair(number, padding[number]) for number in range(pairs))


def head_of(name: str) -> str:
    return pipeline(name, REPOSITORY_LINES).split("    - stage:\n")[0]


def one_long_stage(rounds: int) -> str:
    """So many rounds of Queue, plan, approval and apply, all in one stage."""
    head, steps = head_of("long"), []
    for number in range(rounds):
        steps += [
            step("Queue", f"queue_{number}", f"key: key_{number}\nscope: Stage\n", "2h"),
            step("IACMTerraformPlugin", f"init_{number}", "command: init\n"),
            step("IACMTerraformPlugin", f"plan_{number}", "command: plan\n"),
            step("IACMApproval", f"review_{number}", "autoApprove: false\n", "1h"),
            step("IACMTerraformPlugin", f"apply_{number}", "command: apply\n"),
        ]
    return head + indent(stage("IACM", "all", IACM_SPEC.format("network"), steps), " " * 4)


def varied(axes: int = 0, choices: int = 0) -> str:
    """One IaCM stage. Its workspace takes a part from each axis of four values, and from one choice
    of ten values; a script reads every choice."""
    variables = "".join(
        f"    - name: choice_{number}\n      type: String\n"
        f"      value: <+input>.allowedValues({','.join('abcdefghij')})\n"
        for number in range(choices)
    )
    reads = [f"<+pipeline.variables.choice_{number}>" for number in range(choices)]
    parts = ["network", *(f"<+matrix.axis_{number}>" for number in range(axes)), *reads[:1]]
    matrix = "".join(f"        axis_{number}: [a, b, c, d]\n" for number in range(axes))
    provision = infrastructure_stage(0, "_".join(parts), faulty=False)
    provision += f"    strategy:\n      matrix:\n{matrix}" if axes else ""
    report = stage(
        "Custom",
        "report",
        "",
        [shell("report", [f'echo "{it}"' for it in parts[:1] + reads] + ["STATUS=ok"])],
    )
    return (
        "pipeline:\n  name: varied\n  identifier: varied\n"
        "  orgIdentifier: default\n  projectIdentifier: platform\n"
        + (f"  variables:\n{variables}" if choices else "")
        + f"  stages:\n{indent(provision + report, ' ' * 4)}"
    )


def stage_graph(count: int) -> str:
    """Two chains of `dependsOn`, in which each stage takes a lock for the rest of the run."""

    def link(number: int) -> str:
        queue = step("Queue", "queue", f"key: key_{number}\nscope: Pipeline\n", "2h")
        earlier = f"stage_{number - 2}" if number >= 2 else ""
        text = stage("Custom", f"stage_{number}", "", [queue])
        return text.replace("timeout: 6h", f"dependsOn: [{earlier}]")

    return head_of("graph") + indent("".join(map(link, range(count))), " " * 4)


def one_wide_mapping(count: int) -> str:
    """So many variables, and a tag for each that misspells it."""
    variable = "    - name: variable_{}\n      type: String\n      value: x\n"
    tag = "    tag_{0}: <+pipeline.variables.varaible_{0}>\n"
    variables, tags = ("".join(map(line.format, range(count))) for line in (variable, tag))
    text = pipeline("wide", REPOSITORY_LINES).replace("  tags: {}\n", f"  tags:\n{tags}")
    return text.replace("  variables:\n", f"  variables:\n{variables}", 1)


def write_repository(root: Path, count: int, text_of: Callable[[int], str]) -> Path:
    (root / ".git").mkdir(parents=True)
    (root / ".harness").mkdir()
    for number in range(count):
        member(root, number).write_text(text_of(number))
    return root


def add_terraform(root: Path, count: int) -> Path:
    """Modules of five files each, with variables and locals but no Harness resource."""
    for number in range(count):
        module = root / "modules" / f"module_{number // 5}"
        module.mkdir(parents=True, exist_ok=True)
        head = ['variable "name" {\n  type = string\n}\n', 'locals {\n  team = "ops"\n}\n']
        buckets = "".join(
            f'resource "aws_s3_bucket" "b{number}_{index}" {{\n'
            f'  bucket = "${{var.name}}-{index}"\n  tags   = {{ team = local.team }}\n}}\n\n'
            for index in range(20)
        )
        (module / f"part_{number}.tf").write_text("".join(head[number % 5 :][:1]) + buckets)
    return root


def member(root: Path, number: int) -> Path:
    return root / ".harness" / f"pipeline_{number}.yaml"


def typical(number: int, faulty_every: int = 20) -> str:
    """Five pipelines share each workspace, and one in twenty has mistakes."""
    workspace = f"network_{number // 5}"
    faulty = number % faulty_every == 7 % faulty_every
    return pipeline(f"pipeline_{number}", REPOSITORY_LINES, workspace, faulty)


def crowded(number: int) -> str:
    """All on one workspace, and one in twenty takes another key."""
    text = pipeline(f"pipeline_{number}", REPOSITORY_LINES, "network")
    return text.replace("key: ", "key: old_") if number % 20 == 7 else text


def fed(number: int) -> str:
    """One pipeline, and then its input sets."""
    if number == 0:
        return pipeline("fed", REPOSITORY_LINES).replace("eu-west-1", "<+input>")
    return (
        f"inputSet:\n  name: set_{number}\n  identifier: set_{number}\n  orgIdentifier: default\n"
        "  projectIdentifier: platform\n  pipeline:\n    identifier: fed\n    variables:\n"
        f"      - name: region\n        type: String\n        value: region-{number}\n"
    )


def chained(count: int, number: int) -> str:
    """One pipeline that chains all the others."""
    if number > 0:
        return typical(number)
    link = (
        "    - stage:\n        name: run_{0}\n        identifier: run_{0}\n        type: Pipeline\n"
        "        spec:\n          org: default\n          project: platform\n"
        "          pipeline: pipeline_{0}\n"
    )
    return head_of("parent") + "".join(map(link.format, range(1, count)))
