"""What happens to a scan and its lesion before either engine measures them."""
