from threading import Thread

from threadpoolctl import threadpool_info, threadpool_limits

from engine.core.compiled import serial_blas


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_is_held_to_one_thread_whichever_thread_asks():
    seen = []

    def job():
        with serial_blas():
            seen.append(blas_threads())
        seen.append(blas_threads())

    with threadpool_limits(2, "blas"):
        usual = blas_threads()
        for thread in (Thread(target=job), Thread(target=job)):
            thread.start()
            thread.join()
    assert seen == [{1}, usual] * 2
