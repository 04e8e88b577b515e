"""Estimators, and what fits them many times: imputation, resampling and tuning."""
