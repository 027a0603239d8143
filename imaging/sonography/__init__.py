"""Sonographic descriptors: what a radiologist reads for TI-RADS and BI-RADS, measured."""
