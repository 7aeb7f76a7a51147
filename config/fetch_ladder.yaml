# Activities for the bag that `action-annot simulate --scene ladder` records: see docs/activities.md.
version: 1

exits:
  door: {rectangle: {min: [0.9, -0.3], max: [2.2, 1.0]}}
zones:
  robot: {circle: {center: [0.5, -1.0], radius: 0.7}}

# With `examples: FOLDER`, a few pictures of it, the ladder is told from other things.
items:
  ladder: {}

activities:
  fetch ladder:
    steps:
      - {name: enter, zone: door, usual_s: 4}
      # `object` is whatever has no name. Leave it out once the ladder has examples.
      - {name: carry, action: carry, item: [ladder, object], usual_s: 5}
      - {name: set down, action: set_down, item: [ladder, object], zone: robot, usual_s: 1.5}
  service robot:
    steps:
      - activity: fetch ladder
      - {name: climb, posture: climbing, zone: robot, usual_s: 3}
