"""Tables as people save them, in delimited text or workbooks: reading them, and writing them back.

Nothing here imports JAX, or knows of a task.
"""
