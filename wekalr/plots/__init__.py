"""Every figure. Only this package imports matplotlib, and only when it draws."""
