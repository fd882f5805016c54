"""The synthetic case bank: a seeded, invented institution whose alerts have known answers."""
