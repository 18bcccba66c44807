"""Tune one of the balance controllers by CMA-ES, starting from its present gains, and write them back.

    python tools/tune_balance.py OBJECTIVE [--minutes 20] [--spread 0.12] [--workers 1] [--seed 0]

The file is rewritten after every generation, so the search can be stopped at any time.
"""

import argparse
import re
import time
import tomllib
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import cma
import numpy as np
from balance_tuning.objectives import OBJECTIVES, Objective

from pratfall.control.gains import gains_from
from pratfall.storage import replacing

GAINS = Path(__file__).resolve().parents[1] / "src/pratfall/control/gains.toml"
RANGES = Path(__file__).parent / "balance_tuning/ranges.toml"
AVERAGED = 6  # generations whose means are averaged, since each is fitted to one noisy draw

Gain = tuple[str, str]  # its table and its key


def read_ranges(objective: Objective) -> dict[Gain, list[float]]:
    ranges = tomllib.loads(RANGES.read_text("utf-8"))
    return {
        (table, key): span for table in objective.tables for key, span in ranges[table.split(".")[-1]].items()
    }


def table_of(document: dict[str, Any], name: str) -> dict[str, Any]:
    for part in name.split("."):
        document = document[part]
    return document


def rewritten(text: str, values: dict[Gain, float], gait: int) -> str:
    """The TOML with these values in place, and its comments kept."""
    for (table, key), value in values.items():
        pattern = rf"(^\[{re.escape(table)}\].*?^{key} = (?:\[(?:\S+ ){{{gait}}})?)[-\d.e]+"
        text = re.sub(pattern, rf"\g<1>{round(value, 4)}", text, count=1, flags=re.M | re.S)
    return text


def present_values(text: str, objective: Objective) -> dict[Gain, float]:
    document = tomllib.loads(text)
    values = {(table, key): table_of(document, table)[key] for table, key in read_ranges(objective)}
    return {
        gain: value[objective.gait] if isinstance(value, list) else value for gain, value in values.items()
    }


def cost_of(controller: str, seed: int, text: str) -> float:
    return OBJECTIVES[controller].cost(gains_from(tomllib.loads(text)), seed)


def tune(controller: str, minutes: float, spread: float, workers: int, seed: int) -> None:
    objective = OBJECTIVES[controller]
    ranges = read_ranges(objective)
    low, high = np.array(list(ranges.values())).T

    def text_for(shares: np.ndarray) -> str:
        values = dict(zip(ranges, (low + shares * (high - low)).tolist(), strict=True))
        return rewritten(GAINS.read_text("utf-8"), values, objective.gait)

    start = (np.array(list(present_values(GAINS.read_text("utf-8"), objective).values())) - low) / (
        high - low
    )
    options = {"bounds": [0, 1], "popsize": min(len(ranges), 20), "seed": seed + 1, "verbose": -9}
    # The costs are noisy. Mirrored pairs, wide draws and short moves of the mean keep it from wandering.
    options |= {"CMA_mirrors": 1.0, "CMA_cmean": 0.5, "minstd": 0.7 * spread, "maxstd": 1.3 * spread}
    search, means = cma.CMAEvolutionStrategy(start.clip(0.02, 0.98), spread, options), []
    deadline = time.monotonic() + 60 * minutes
    with Pool(workers) as pool:
        while time.monotonic() < deadline:
            candidates = search.ask()
            trial_seed = seed * 100_000 + search.countiter
            costs = pool.map(partial(cost_of, controller, trial_seed), map(text_for, candidates), 1)
            search.tell(candidates, costs)
            means.append(search.result.xfavorite)
            with replacing(GAINS) as scratch:
                scratch.write_text(text_for(np.mean(means[-AVERAGED:], axis=0)), "utf-8")
            figures = f"best {min(costs):.2f}, median {np.median(costs):.2f}, spread {search.sigma:.3f}"
            print(f"generation {search.countiter}: {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("controller", choices=OBJECTIVES)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument(
        "--spread", type=float, default=0.12, help="of the first draws, as a share of a range"
    )
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    tune(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
