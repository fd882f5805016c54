from threading import Lock

from celery import shared_task

from sar.search.indexing import embed_waiting

_embedding = Lock()


@shared_task(name="sar.embed_excerpts")
def embed_excerpts() -> None:
    # A slow endpoint holds one thread, however many times the task comes round meanwhile.
    if _embedding.acquire(blocking=False):
        try:
            embed_waiting()
        finally:
            _embedding.release()
