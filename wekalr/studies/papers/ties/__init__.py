"""The field's usual table of rankers that predict ties."""
