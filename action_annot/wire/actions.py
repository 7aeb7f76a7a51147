"""What people do and will do, to and from messages."""

from array import array
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.doings import Doings
from action_annot.model.forecast import Forecast
from action_annot.model.labels import ACTION, UNKNOWN, Label
from action_annot.model.origin import Origin
from action_annot.model.pair_event import ContactForecast, PairEvent
from action_annot.model.progress import Progress
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import PERSON, Entity
from action_annot.wire.basics import Types, origin_fields, time_message, xyz_message
from action_annot.wire.geometry import time_ns


def actions_message(types: Types, doings: Doings, origin: Origin) -> Any:
    people = [
        _person_message(types, entity, doings.activities.get(entity.id, []))
        for entity in doings.snapshot.entities
        if entity.label == PERSON
    ]
    pairs = [_pair_message(types, event, origin.stamp_ns) for event in doings.pairs]
    return types.Actions(**origin_fields(types, origin), people=people, pairs=pairs)


def postures_from(message: Any) -> dict[int, str]:
    return {person.id: person.posture for person in message.people if person.posture}


def labels_from(message: Any) -> dict[int, list[Label]]:
    return {
        person.id: [
            Label(one.kind, one.name, one.confidence, one.progress, one.other_id or None)
            for one in person.labels
        ]
        for person in message.people
    }


def predictions_message(types: Types, doings: Doings, origin: Origin) -> Any:
    people = [
        _prediction_message(types, track_id, forecast) for track_id, forecast in doings.forecasts.items()
    ]
    contacts = [_contact_message(types, contact) for contact in doings.contacts]
    strokes = [
        types.Stroke(
            id=track_id,
            end=time_message(types, one.end_ns),
            period_s=float(one.period_s),
            path=_float_field(one.path),
        )
        for track_id, one in doings.strokes.items()
    ]
    return types.Predictions(
        **origin_fields(types, origin), people=people, contacts=contacts, strokes=strokes
    )


def forecasts_from(message: Any) -> dict[int, Forecast]:
    return {
        one.id: Forecast(
            time_ns(one.stamp),
            np.array(one.horizons_s, float),
            np.array(one.joints, float).reshape(-1, len(Joint), 3),
            np.array(one.radii_m, float).reshape(-1, len(Joint)),
            np.array(one.path_times_s, float),
            np.array(one.path, float).reshape(-1, 2),
            dict(zip(one.zones, one.zone_times_s, strict=True)),
            Label(ACTION, one.next_action, one.next_action_probability) if one.next_action else None,
        )
        for one in message.people
    }


def _person_message(types: Types, person: Entity, activities: list[Progress]) -> Any:
    action = next((label for label in person.labels if label.kind == ACTION), Label(ACTION, UNKNOWN, 0.0))
    return types.PersonActions(
        id=person.id,
        center=xyz_message(types.Point, person.center),
        posture=person.posture or "",
        action=action.name,
        confidence=float(action.confidence),
        labels=[_label_message(types, label) for label in person.labels],
        activities=[_activity_message(types, progress) for progress in activities],
    )


def _label_message(types: Types, label: Label) -> Any:
    numbers = {"confidence": float(label.confidence), "progress": float(label.progress)}
    return types.Label(kind=label.kind, name=label.name, other_id=label.other_id or 0, **numbers)


def _activity_message(types: Types, progress: Progress) -> Any:
    return types.Activity(
        name=progress.activity,
        step=progress.step,
        reached=progress.reached,
        steps=progress.steps,
        next_step=progress.next_step or "",
        time_left_s=progress.time_left_s,
    )


def _prediction_message(types: Types, track_id: int, forecast: Forecast) -> Any:
    arrays = "horizons_s", "joints", "radii_m", "path_times_s", "path"
    following = forecast.next_action or Label(ACTION, "", 0.0)
    return types.Prediction(
        id=track_id,
        stamp=time_message(types, forecast.stamp_ns),
        zones=list(forecast.zone_times_s),
        zone_times_s=array("f", forecast.zone_times_s.values()),
        next_action=following.name,
        next_action_probability=float(following.confidence),
        **{name: _float_field(getattr(forecast, name)) for name in arrays},
    )


def _pair_message(types: Types, event: PairEvent, now_ns: int) -> Any:
    stamps = {
        name: time_message(types, int(getattr(event, f"{name}_ns") or 0))
        for name in ("start", "contact", "release", "end")
    }
    return types.PairEvent(
        label=event.label,
        first_id=event.first_id,
        second_id=event.second_id,
        confidence=float(event.confidence),
        phase=event.phase_at(now_ns),
        place=xyz_message(types.Point, np.full(3, np.nan) if event.place is None else event.place),
        **stamps,
    )


def _contact_message(types: Types, contact: ContactForecast) -> Any:
    return types.Contact(
        id=contact.person_id,
        confidence=float(contact.confidence),
        stamp=time_message(types, int(contact.contact_ns)),
        place=xyz_message(types.Point, contact.place),
        partner_path=_float_field(contact.partner_path),
    )


def _float_field(values: Floats) -> "array[float]":
    return array("f", values.astype(np.float32).tobytes())
