"""Sums up Meson's testlog.json: what failed and why, then `N passed, N failed, N skipped`."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_LINE = re.compile(r"^(not )?ok\b(.*)$", re.MULTILINE)
SKIP = re.compile(r"#\s*skip", re.IGNORECASE)
OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}
LINES_OF_CAUSE = 40


def count(result: str, output: str) -> Counter[str]:
    """Counts the cases of one program, given Meson's verdict on it and what it printed."""
    cases = Counter(
        "failed" if failed else "skipped" if SKIP.search(rest) else "passed"
        for failed, rest in TAP_LINE.findall(output)
    )
    outcome = OUTCOMES.get(result, "failed")
    # A program without TAP is one case, and so is a crash or a timeout between cases.
    if not cases or (outcome == "failed" and not cases["failed"]):
        cases[outcome] += 1
    return cases


def describe_failure(name: str, output: str, errors: str) -> str:
    """The program's failed cases, and the end of its stderr, where it gives the cause."""
    cases = [f"not ok{rest}" for failed, rest in TAP_LINE.findall(output) if failed]
    return "\n  ".join([f"{name} failed:", *cases, *errors.splitlines()[-LINES_OF_CAUSE:]])


def main() -> int:
    total: Counter[str] = Counter()
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        cases = count(program["result"], program["stdout"])
        if cases["failed"]:
            name = f"{program['name']} ({program['result']})"
            print(describe_failure(name, program["stdout"], program.get("stderr", "")))
        total += cases
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
