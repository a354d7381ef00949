"""A simulated scriptorium: letters and pages whose every variation is known.

Others may import `alphabet` (the corpus), `pages`, `hands`, `ductus` and `pen`.
"""
