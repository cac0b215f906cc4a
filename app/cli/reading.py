"""`explant read`."""

from app.cli.options import Source
from app.cli.printing import print_json, print_list, print_table
from app.lab.documents import trial_document
from app.lab.words import number


def read(source: Source) -> None:
    reading = source.reading()
    questions = [f"{question.text} Answer with {question.flag}." for question in reading.open_questions]
    document = trial_document(reading.trial)
    if source.json:
        print_json(document | {"notes": list(reading.notes), "questions": questions})
        return
    print_table(
        ["Column", "Role", "Unit", "Goal"], ([c.name, c.role, c.unit or "", c.goal or ""] for c in reading.columns)
    )
    names = [response.name for response in reading.trial.responses]
    rows = []
    for treatment in document["treatments"]:
        rows.append([value if isinstance(value, str) else number(value) for value in treatment["settings"].values()])
        for result in map(treatment["results"].get, names):
            error = f" ± {result['se']:.3g}" if result and result["se"] is not None else ""
            rows[-1].append(f"{result['mean']:.4g}{error} (n = {result['n'] or '?'})" if result else "not measured")
    print_table([factor.name for factor in reading.trial.factors] + names, rows)
    print_list("Notes", reading.notes)
    print_list("Questions", questions)
