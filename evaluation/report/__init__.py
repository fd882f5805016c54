"""Scoring a backtest against known answers, and saying how far the score can be trusted."""
