# No host. The machine's own loopback address, and so the model's gateway, stays open.
format: 1
egress:
  allow: []
