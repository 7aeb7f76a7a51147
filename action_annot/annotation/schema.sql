-- Format version 1. Stamps are nanoseconds, and places are metres in the world frame.
-- The layer 'raw' is what the stages gave frame by frame; 'final' is the result over the whole recording.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;  -- Values are JSON.

CREATE TABLE frames (stamp_ns INTEGER PRIMARY KEY);

CREATE TABLE states (
  layer TEXT NOT NULL,
  stamp_ns INTEGER NOT NULL,
  track_id INTEGER NOT NULL,
  class TEXT NOT NULL,
  x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL,
  size_x REAL NOT NULL, size_y REAL NOT NULL, size_z REAL NOT NULL,
  boxes TEXT NOT NULL,     -- JSON: left, top, right and bottom by sensor.
  skeleton BLOB,           -- 15 x (x, y, z, confidence) as little-endian float32; NaN where unknown.
                           -- Then, if a hand was found in depth, x, y, z of the left and of the right.
  posture TEXT,
  filled INTEGER NOT NULL, -- 1 where no sensor saw it, and it was interpolated.
  clothes BLOB,            -- CIELAB of the trunk and of the thighs, as 6 little-endian float32. Raw only.
  evidence REAL NOT NULL,  -- What this frame set adds to the case for a person.
  PRIMARY KEY (layer, stamp_ns, track_id)
) WITHOUT ROWID;
CREATE INDEX states_by_track ON states (layer, track_id, stamp_ns, x, y, z);

CREATE TABLE intervals (
  track_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  label TEXT NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  start_place TEXT NOT NULL, mean_place TEXT NOT NULL, end_place TEXT NOT NULL,  -- JSON: x, y, z.
  object_id INTEGER,  -- The track of the item or the partner.
  source TEXT NOT NULL
);

CREATE TABLE repairs (
  stamp_ns INTEGER NOT NULL,
  track_id INTEGER NOT NULL,
  action TEXT NOT NULL,  -- cut, joined, filled, dropped or kept
  reason TEXT NOT NULL,
  doubt REAL NOT NULL    -- From 0 to 1: how much this moment needs a look.
);
