# Your campus's model. One that needs a key is refused here, because students could read the key.
- id: campus
  tier: local
  provider: ollama
  model: gpt-oss:20b
  base_url: http://models.example.edu:11434/v1
