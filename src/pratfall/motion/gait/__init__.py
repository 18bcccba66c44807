"""The gait model, which generates the default locomotion clips."""
