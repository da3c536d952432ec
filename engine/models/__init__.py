"""The few fitted shapes that the algorithms share, and the model that wraps one."""
