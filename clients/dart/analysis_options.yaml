formatter:
  page_width: 120
analyzer:
  language:
    strict-casts: true
    strict-inference: true
    strict-raw-types: true
linter:
  rules:
    - always_declare_return_types
    - avoid_dynamic_calls
    - await_only_futures
    - close_sinks
    - only_throw_errors
    - prefer_final_locals
    - prefer_single_quotes
    - unawaited_futures
