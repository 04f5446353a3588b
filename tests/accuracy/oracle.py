#!/usr/bin/env python3
"""Compare harnesslint with Harness's schema on v0 pipelines. Needs jsonschema and PyYAML.

    oracle.py BINARY SCHEMA_CHECKOUT FOLDER...

Prints how many files each refuses, and each class of disagreement. docs/accuracy.md explains them.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import yaml
from jsonschema import Draft7Validator, ValidationError, validators

RULES = [
    "unknown-type",
    "step-not-allowed-here",
    "misspelt-key",
    "missing-field",
    "invalid-value",
    "invalid-timeout",
    "duplicate-key",
    "duplicate-identifier",
    "nested-parallel",
    "failure-strategy",
    "yaml-alias",
]


def repaired(pairs):
    """Drops what is not JSON Schema, and each inner `$schema`, which would switch validators."""
    part = {key: value for key, value in pairs if value is not None and key != "$schema"}
    if isinstance(part.get("properties"), dict):
        part["properties"] = {k: v for k, v in part["properties"].items() if isinstance(v, dict)}
    return part


def validator(schema):
    def types(option):
        target = schema
        for part in option.get("$ref", "#").split("/")[1:]:
            target = target[part]
        return target.get("properties", {}).get("type", {}).get("enum")

    def one_of(self, options, value, parent):
        """Among stages and steps, tries only the one of the stated type, so errors name a cause."""
        if len(options) > 10 and isinstance(value, dict) and "type" in value:
            options = [option for option in options if value["type"] in (types(option) or [])]
            if not options:
                yield ValidationError("no such type here", validator="stage or step type")
                return
            if len(options) == 1:
                yield from self.descend(value, options[0])
                return
        yield from Draft7Validator.VALIDATORS["oneOf"](self, options, value, parent)

    return validators.extend(Draft7Validator, {"oneOf": one_of})(schema)


def cause(error):
    while error.context:
        error = max(error.context, key=lambda it: (len(it.absolute_path), it.validator != "type"))
    key = next((part for part in reversed(error.absolute_path) if isinstance(part, str)), "")
    value = error.instance
    if isinstance(value, str) and any(mark in value for mark in ("<", "$", "{")):
        return "expression or placeholder"
    if value is None or value in ("", [], {}):
        return "empty value"
    if error.validator == "type" and not isinstance(value, (dict, list)):
        return f"scalar type: {key}"
    return f"{error.validator}: {key}" + (
        f" ({error.message})" if error.validator == "required" else ""
    )


def pipelines(folder):
    for path in sorted(Path(folder).rglob("*.y*ml")):
        try:
            document = next(yaml.safe_load_all(path.read_text()))
            if "identifier" in document["pipeline"]:
                yield path, json.loads(json.dumps(document, default=str))
        except (yaml.YAMLError, StopIteration, TypeError, KeyError):
            continue


def main(binary, checkout, *folders):
    text = (Path(checkout) / "v0/pipeline.json").read_text()
    oracle = validator(json.loads(text, object_pairs_hook=repaired))
    verdicts, classes = Counter(), defaultdict(list)
    for folder in folders:
        for path, document in pipelines(folder):
            command = [binary, "check", "--format", "json", "--stdin-filename", path.name, "-"]
            output = subprocess.run(
                command, input=path.read_bytes(), capture_output=True, check=False
            ).stdout
            ours = {it["rule"] for it in json.loads(output)["diagnostics"] if it["rule"] in RULES}
            theirs = {cause(error) for error in oracle.iter_errors(document)}
            verdict = ["neither", "harnesslint only", "schema only", "both"][
                bool(ours) + 2 * bool(theirs)
            ]
            verdicts[verdict] += 1
            for reason in ours | theirs if verdict.endswith("only") else ():
                classes[verdict, reason].append(path)
    print(dict(verdicts))
    for (verdict, reason), paths in sorted(classes.items()):
        print(f"{verdict}: {len(paths):3} {reason}, as in {paths[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 3 else sys.exit(__doc__)
