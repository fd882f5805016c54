FROM python:3.12-slim

ENV SENTRYDESK_HOME=/var/lib/sentrydesk \
    SENTRYDESK_CACHE=/opt/sentrydesk \
    PYTHONUNBUFFERED=1

RUN useradd --system --uid 10001 --create-home --home-dir "$SENTRYDESK_HOME" sentrydesk \
    && install -d -o sentrydesk "$SENTRYDESK_CACHE"

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

USER sentrydesk
# In a throwaway home, so that no generated secret ends up in the image.
RUN SENTRYDESK_HOME=/tmp/build sentrydesk install_programs && rm -r /tmp/build "$SENTRYDESK_CACHE/downloads"

VOLUME /var/lib/sentrydesk
EXPOSE 8000
ENTRYPOINT ["sentrydesk"]
CMD ["web", "--host", "0.0.0.0"]
