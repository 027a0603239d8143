"""What is reported of risks and cohorts. Every interval comes from resampling patients."""
