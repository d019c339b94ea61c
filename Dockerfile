# The dashboard and the API on one port, as a Hugging Face Space expects.
FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml README.md app.py ./
COPY data data
COPY envcore envcore
COPY pages pages
RUN pip install --no-cache-dir .

# A Space runs as user 1000.
RUN useradd --create-home --uid 1000 player
USER player
WORKDIR /home/player
ENV STREAMLIT_SERVER_HEADLESS=true
# Guests are also limited by their address, which only the Space's proxy knows.
ENV FORWARDED_ALLOW_IPS=*

EXPOSE 7860
CMD ["playthrough", "--demo", "--host", "0.0.0.0", "--port", "7860"]
