# Checked by .ci/openapi, for which a warning fails too.
extends:
  - recommended-strict
rules:
  # The project has not chosen a licence, so the file cannot name one.
  info-license: off
