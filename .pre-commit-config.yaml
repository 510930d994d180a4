# The hooks run in the clone's own environment, so they have the versions that CI has.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: python3 scripts/run.py ruff check --fix --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: python3 scripts/run.py ruff format --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: mypy
        name: mypy
        entry: python3 scripts/run.py mypy --strict
        language: system
        files: ^wekalr/
        pass_filenames: false
      - id: lint-imports
        name: import-linter
        entry: python3 scripts/run.py lint-imports
        language: system
        files: ^wekalr/
        pass_filenames: false
