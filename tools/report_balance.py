"""Print the tables of docs/balance.md, and draw its plot.

python tools/report_balance.py [--plot docs/balance.png] [--people 24] [--seed 0] [--workers 2] [--only WORD]
                               [--policy FILE]
"""

import argparse
import re
from collections import defaultdict
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from balance_trials.cases import CASES, GROUND_CASES, Result
from balance_trials.polar import save_polar_plots
from balance_trials.worlds import POLICY

import pratfall as pf

ROWS = (*CASES, *GROUND_CASES)
HEADERS = {
    CASES[0]: "| Case | Target | Measured |\n|---|---|---|",
    GROUND_CASES[0]: "\n| Case | Stay up | Stumble |\n|---|---|---|",
}


def measure(people: int, seed: int, policy: Path | bool, row: int) -> Result:
    POLICY.set(policy)
    return ROWS[row].measure(pf.people(people, seed), seed * len(ROWS) + row)


def report(plot: Path | None, people: int, seed: int, workers: int, only: str, policy: Path | bool) -> None:
    rows = [row for row, case in enumerate(ROWS) if re.search(only, case.name, re.IGNORECASE)]
    panels = defaultdict(dict)
    with Pool(workers) as pool:
        for row, (figures, shares) in zip(
            rows, pool.imap(partial(measure, people, seed, policy), rows), strict=True
        ):
            case = ROWS[row]
            if case in HEADERS:
                print(HEADERS[case])
            cells = (case.name, case.target, figures) if case in CASES else (case.name, figures)
            print("|", " | ".join(cells), "|", flush=True)
            if case.plot:
                panels[case.plot[0]][case.plot[1]] = shares
    if plot and panels:
        save_polar_plots(plot, panels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--plot", type=Path, help="a PNG to write")
    parser.add_argument("--people", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--policy", type=Path, default=True, help="in place of ours")
    report(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
