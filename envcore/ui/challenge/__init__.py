"""The Challenge page, and the form with which a visitor enters one."""
