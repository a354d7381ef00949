"""A simulated scriptorium: letters and pages whose every variation is known."""
