"""Write the example's logs. They are simulated: no model of these names exists."""

import json
import math
import random
from pathlib import Path

ABILITIES = {"small": -0.6, "medium": 0.3, "medium-tuned": 0.45, "large": 1.2, "large-distilled": 1.17}
TASKS = {"algebra": (240, 0.4), "code": (160, 0.9), "reading": (200, -0.8), "trivia": (300, 0.0)}  # size, difficulty
SAMPLES = 3


def main() -> None:
    stream = random.Random(1)
    for task, (size, difficulty) in TASKS.items():
        questions = [stream.gauss(difficulty, 2) for _ in range(size)]
        for model, ability in ABILITIES.items():
            path = Path(__file__).parent / "logs" / model / f"{task}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w") as log:
                for doc_id, question in enumerate(questions):
                    chance = 1 / (1 + math.exp(question - ability))
                    for sample in range(SAMPLES):
                        record = {"doc_id": doc_id, "sample": sample, "acc": int(stream.random() < chance)}
                        print(json.dumps(record, separators=(",", ":")), file=log)


if __name__ == "__main__":
    main()
