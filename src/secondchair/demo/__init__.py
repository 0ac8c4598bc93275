"""A generated refund desk. No ticket, customer or decision in it is real."""
