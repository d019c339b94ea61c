"""The inputs of `checks.input_limits`. Each case writes its files and gives its command."""
