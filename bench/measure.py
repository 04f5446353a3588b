"""Measures harnesslint beside its peers and prints a Markdown table. Start it with bench/run."""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from commands import Command, compare
from editor import Editor
from pipelines import (
    add_terraform,
    chained,
    crowded,
    fed,
    member,
    one_long_stage,
    one_wide_mapping,
    pipeline,
    stage_graph,
    typical,
    varied,
    write_repository,
)

EVERY_RULE = "rules: {apply-without-approval: warning, drift-without-refresh: warning}\n"


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    value: float
    target: float | None
    higher_is_better: bool = False

    def __str__(self) -> str:
        value = f"{self.value:.0f}" if self.value >= 50 else f"{self.value:.3g}"
        return f"| {self.measure} | {self.figures} | {value} | {self.verdict()} |"

    def verdict(self) -> str:
        if self.target is None:
            return ""
        met = self.value >= self.target if self.higher_is_better else self.value <= self.target
        return (
            f"{'≥' if self.higher_is_better else '≤'} {self.target:g}{'' if met else ' (missed)'}"
        )


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def times(measure: str, first: float, second: float, target: float | None) -> Row:
    return Row(measure, f"{duration(first)} against {duration(second)}", first / second, target)


def faster(measure: str, ours: float, theirs: float, target: float | None) -> Row:
    figures = f"{duration(ours)} against {duration(theirs)}"
    return Row(f"{measure}: times faster", figures, theirs / ours, target, True)


def weights(measure: str, first: float, second: float, target: float) -> Row:
    return Row(measure, f"{first:.1f} MiB against {second:.1f} MiB", first / second, target)


@dataclass
class Bench:
    build: Path
    peers: Path
    schema: Path
    scratch: Path

    def repository(self, name: str, count: int, text_of: Callable[[int], str]) -> Path:
        root = write_repository(self.scratch / name, count, text_of)
        (root / ".harnesslint.yaml").write_text(EVERY_RULE)
        return root

    def single(self, name: str, text: str) -> Path:
        return self.repository(name, 1, lambda _: text)

    @cached_property
    def small(self) -> Path:
        return self.repository("small", 500, typical)

    @cached_property
    def large(self) -> Path:
        return self.repository("large", 5000, typical)

    def check(self, root: Path, *words: str | Path, exit_code: int = 1, cores: int = 2) -> Command:
        return Command([self.build / "harnesslint", "check", *words], root, exit_code, cores)

    def our_editor(self, root: Path) -> Editor:
        return Editor([self.build / "harnesslint", "server"], root, {})

    def peer_editor(self, root: Path) -> Editor:
        off = {"enable": False}
        schemas = {self.schema.as_uri(): [member(root, 0).as_uri()]}
        yaml = {"validate": True, "schemas": schemas, "schemaStore": off, "kubernetesCRDStore": off}
        server = self.peers / "node_modules/.bin/yaml-language-server"
        return Editor([server, "--stdio"], root, {"yaml": yaml})

    def server(self) -> Iterator[Row]:
        # Only a server that has the schema can see this mistake, and each answer must show one.
        planted = pipeline("long", 5000).replace("scope: Stage", "scope: Stag", 1)
        root = self.single("edited", planted)
        starts: list[list[float]] = [[], []]
        keys: list[list[float]] = [[], []]
        memory = [0.0, 0.0]
        for _ in range(3):
            for side, (start, lines, every) in enumerate(
                [(self.our_editor, 5, 1), (self.peer_editor, 1, 10)]
            ):
                with start(root) as editor:
                    starts[side].append(editor.open(member(root, 0)))
                    keys[side] += editor.type_lines(lines, every)
                    memory[side] = max(memory[side], editor.peak_mebibytes())
        ours, theirs = (statistics.median(side) for side in keys)
        yield faster("Keystroke, 5,000 lines, against yaml-language-server", ours, theirs, 300)
        slowest = statistics.quantiles(keys[0], n=100)[98]
        yield times("Our 99th percentile over our median", slowest, ours, None)
        ours, theirs = (statistics.median(side) for side in starts)
        yield faster("Start to first diagnostics, against the same", ours, theirs, 100)
        yield weights("Peak memory over the same's", memory[0], memory[1], 0.2)

    def file(self) -> Iterator[Row]:
        root = self.single("checked", pipeline("long", 5000))
        path, tools = member(root, 0), self.peers / "python/bin"
        ours, yamllint, jsonschema = compare(
            9,
            self.check(root, "--fail-on", "info", path, exit_code=0),
            Command([tools / "yamllint", "-d", "relaxed", path], root),
            Command([tools / "check-jsonschema", "--schemafile", self.schema, path], root),
        )
        for name, peer, floor in [
            ("yamllint", yamllint, 60),
            ("check-jsonschema", jsonschema, None),
        ]:
            yield faster(f"`check`, 5,000 lines, against {name}", ours.seconds, peer.seconds, floor)

    def monorepo(self) -> Iterator[Row]:
        bare_parse = self.build / "examples/bare_parse"
        mixed = add_terraform(self.repository("mixed", 5000, typical), 5000)
        two, one, bare, pair, with_terraform = compare(
            15,
            self.check(self.large),
            self.check(self.large, cores=1),
            Command([bare_parse, ".harness"], self.large),
            Command(["sh", "-c", '"$0" .harness & "$0" .harness; wait', bare_parse], self.large),
            self.check(mixed),
        )
        measure = "`check`, 5,000 pipelines: CPU time over a bare yaml-rust2 pass"
        yield times(measure, two.cpu_seconds, bare.cpu_seconds, 3)
        yield faster("The same on two cores, against one", two.seconds, one.seconds, None)
        yield faster(
            "Control: two bare passes at once, against in turn",
            pair.seconds,
            2 * bare.seconds,
            None,
        )
        yield Row("Peak memory of that check, in MiB", "", two.mebibytes, 400)
        measure = "The same with 5,000 `.tf` files of other providers, over without"
        yield times(measure, with_terraform.seconds, two.seconds, 1.25)

    def gate(self) -> Iterator[Row]:
        root = self.repository("gate", 5000, lambda number: typical(number, faulty_every=2))
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for words in [
            "init --quiet --initial-branch main",
            "add --all",
            "commit --no-gpg-sign --message old",
        ]:
            subprocess.run([*git, *words.split()], cwd=root, check=True, stdout=subprocess.DEVNULL)
        record = self.check(root, "--quiet", "--write-baseline", "old.json")
        subprocess.run(record.words, cwd=root, check=True)
        for number in range(0, 5000, 100):
            member(root, number).write_text("# Changed.\n" + member(root, number).read_text())
        # With these, no run spends time on showing findings or on their fixes.
        brief = ["--quiet", "--format", "concise"]
        plain, since, baseline, rules_off = compare(
            9,
            self.check(root, *brief),
            self.check(root, *brief, "--since", "HEAD", exit_code=0),
            self.check(root, *brief, "--baseline", "old.json", exit_code=0),
            self.check(root, *brief, "--config", self.without_policy_rules()),
        )
        measure = "over a plain check, 5,000 pipelines, half with mistakes"
        yield times(f"`--since` {measure}", since.seconds, plain.seconds, 2.5)
        yield times(f"`--baseline` {measure}", baseline.seconds, plain.seconds, 1.2)
        measure = "That plain check, with no policies, over one with the policy rules off"
        yield times(measure, plain.seconds, rules_off.seconds, None)

    def without_policy_rules(self) -> Path:
        path = self.scratch / "no-policy-rules.yaml"
        path.write_text(EVERY_RULE.replace("{", "{policy: off, policy-not-evaluated: off, "))
        return path

    def growth(self) -> Iterator[Row]:
        def long(lines: int, faulty: bool) -> Command:
            text = pipeline("long", lines, faulty=faulty)
            return self.check(self.single(f"long_{lines}_{faulty}", text), exit_code=int(faulty))

        def crowd(count: int) -> Command:
            return self.check(self.repository(f"crowd_{count}", count, crowded))

        def steps(count: int) -> Command:
            return self.check(
                self.single(f"steps_{count}", one_long_stage(count // 5)), exit_code=0
            )

        def input_sets(count: int) -> Command:
            return self.check(self.repository(f"fed_{count}", count + 1, fed), exit_code=0)

        def children(count: int) -> Command:
            return self.check(self.repository(f"chained_{count}", count, partial(chained, count)))

        def graph(count: int) -> Command:
            return self.check(self.single(f"graph_{count}", stage_graph(count)), exit_code=0)

        def mapping(count: int, *flags: str) -> Command:
            return self.check(
                self.single(f"wide_{count}_{len(flags)}", one_wide_mapping(count)),
                *flags,
                exit_code=0,
            )

        for what, commands in {
            "files (5,000)": (self.check(self.large), self.check(self.small)),
            "lines (50,000)": (long(50_000, False), long(5000, False)),
            "lines and findings": (long(50_000, True), long(5000, True)),
            "pipelines on one workspace (5,000)": (crowd(5000), crowd(500)),
            "steps in one stage (5,000)": (steps(5000), steps(500)),
            "input sets of one pipeline (5,000)": (input_sets(5000), input_sets(500)),
            "children of one pipeline (5,000)": (children(5000), children(500)),
            "stages in a `dependsOn` graph (5,000)": (graph(5000), graph(500)),
            "findings in one mapping (5,000)": (mapping(5000), mapping(500)),
            "fixes in one mapping (5,000), with `--diff`": (
                mapping(5000, "--diff"),
                mapping(500, "--diff"),
            ),
        }.items():
            more, fewer = compare(9, *commands)
            yield times(f"Ten times the {what}: time", more.seconds, fewer.seconds, 12)
            yield weights(f"Ten times the {what}: memory", more.mebibytes, fewer.mebibytes, 12)

    def variety(self) -> Iterator[Row]:
        def check(name: str, text: str) -> Command:
            return self.check(self.single(name, text), exit_code=0)

        plain, matrix, choices = compare(
            15,
            check("plain", varied()),
            check("matrix", varied(axes=4)),
            check("choices", varied(choices=10)),
        )
        yield times("A matrix of 256 workspaces, over one", matrix.seconds, plain.seconds, 10)
        yield times("Ten choices of ten values, over none", choices.seconds, plain.seconds, 10)

    def index(self) -> Iterator[Row]:
        firsts, indexes, keys = [], [], []
        for root in [self.large, self.small]:
            with self.our_editor(root) as editor:
                firsts.append(editor.open(member(root, 7)))
                editor.request("harnesslint/status")
                indexes.append(editor.uptime())
                keys.append(statistics.median(editor.type_lines(10)))
        yield times("Keystroke among 5,000 pipelines, over one among 500", keys[0], keys[1], None)
        measure = "Open file's findings among 5,000, over the time to index and check them all"
        yield times(measure, firsts[0], indexes[0], None)


PARTS = {
    part.__name__: part
    for part in (
        Bench.server,
        Bench.file,
        Bench.monorepo,
        Bench.gate,
        Bench.growth,
        Bench.variety,
        Bench.index,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("schema", type=Path, help="v0/pipeline.json of Harness's schema")
    parser.add_argument("--only", choices=PARTS, action="append", help="measure only this part")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--peers", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    print("| Measure | Figures | Result | Target |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        schema = args.schema.resolve(strict=True)
        bench = Bench(args.build, args.peers, schema, Path(scratch).resolve())
        for name in args.only or PARTS:
            for row in PARTS[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
