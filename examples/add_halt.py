"""Labels the two signals of halt.npz in each annotation, as a person would in the review window."""

from pathlib import Path

from action_annot import api

SIGNALS_S = [(1.7, 3.8), (6.2, 8.3)]

for folder in sorted(Path("annotations").iterdir()):
    with api.edit(folder) as editor:
        (person,) = [track for track in editor.tracks() if track.label == "person"]
        for seconds in SIGNALS_S:
            start_ns, end_ns = (editor.stamps_ns()[0] + round(one * 1e9) for one in seconds)
            editor.add_interval(person.track_id, "halt", start_ns, end_ns)
