"""Streams, objects and annotations, each with a box that shows or hides it."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QTreeWidgetItem

from action_annot.model.labels import KINDS
from action_annot.review import theme
from action_annot.review.session import KIND, PART, PARTS, SENSOR, TRACK, Session, Switch
from action_annot.review.side_list import SideList
from action_annot.review.timeline_paint import clock

_GROUPS = {TRACK: "Objects", SENSOR: "Streams", KIND: "Annotations", PART: "Drawn"}


class ProjectTree(SideList):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.items: dict[Switch, QTreeWidgetItem] = {}
        self._groups = {group: QTreeWidgetItem(self, [title]) for group, title in _GROUPS.items()}
        self.setIndentation(14)
        self.expandAll()
        self.itemChanged.connect(self._switch)
        self.itemClicked.connect(self._select)
        session.changed.connect(self._fill)
        session.selected.connect(self._show_selection)

    def _fill(self) -> None:
        """Items that stay are kept, since this also runs while one is being clicked."""
        session, rows = self._session, dict[Switch, tuple[str, str]]()
        for track in session.tracks.values():
            times = "-".join(clock(session.seconds(stamp_ns)) for stamp_ns in (track.start_ns, track.end_ns))
            rows[TRACK, track.track_id] = track.name + " ✓" * track.reviewed, times
        for sensor in session.annotation.rig.sensors:
            rows[SENSOR, sensor.name] = (
                sensor.name,
                f"{sensor.view.intrinsics.width}x{sensor.view.intrinsics.height}",
            )
        kinds = [one.kind for own in session.annotation.revision.intervals.values() for one in own.values()]
        rows |= {(KIND, kind): (kind, str(count)) for kind in KINDS if (count := kinds.count(kind))}
        rows |= {(PART, part): (part, "") for part in PARTS}
        with QSignalBlocker(self):
            for switch in self.items.keys() - rows.keys():
                self._groups[switch[0]].removeChild(self.items.pop(switch))
            for switch, texts in rows.items():
                item = self.items[switch] = self.items.get(switch) or QTreeWidgetItem(self._groups[switch[0]])
                item.setText(0, texts[0])
                item.setText(1, texts[1])
                item.setForeground(1, theme.FAINT)
                item.setCheckState(
                    0, Qt.CheckState.Checked if session.shows(*switch) else Qt.CheckState.Unchecked
                )
            for track in session.tracks.values():
                (chip := QPixmap(10, 10)).fill(theme.track_colour(track.track_id, track.label))
                self.items[TRACK, track.track_id].setIcon(0, QIcon(chip))
        self._show_selection()

    def _switch_of(self, item: QTreeWidgetItem) -> Switch | None:
        return next((switch for switch, own in self.items.items() if own is item), None)

    def _switch(self, item: QTreeWidgetItem) -> None:
        if switch := self._switch_of(item):
            self._session.set_shown(switch, item.checkState(0) == Qt.CheckState.Checked)

    def _select(self, item: QTreeWidgetItem) -> None:
        if (switch := self._switch_of(item)) and switch[0] == TRACK and self._session.shows(*switch):
            self._session.go_to_track(int(switch[1]))
        self._show_selection()

    def _show_selection(self) -> None:
        self.clearSelection()
        for track_id in self._session.track_ids:
            self.items[TRACK, track_id].setSelected(True)
