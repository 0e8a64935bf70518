"""What every layer uses: results, the Predictor, the `.bit` container, errors, files and extras."""
