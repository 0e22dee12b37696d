import asyncio
from concurrent.futures import ThreadPoolExecutor

from tendsto_engine import Engine, Settings
from tendsto_engine.people.activities import Bag
from tendsto_serving.models.annotator import AnnotatorModel
from tendsto_serving.tokens import Caller


def test_a_bag_that_waits_for_the_database_leaves_the_feeds_their_threads(tmp_path):
    async def while_locked(engine):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        bag = Bag("a", "ana", {"pulse": [60.0] * 10}, 1)
        with engine.records.writing():
            guess = asyncio.create_task(AnnotatorModel(engine).answer([bag], Caller("user", "ana")))
            await asyncio.sleep(0)
            await asyncio.wait_for(asyncio.to_thread(int), 20)
            assert not guess.done()
        return await guess

    with Engine(Settings(home=tmp_path)) as engine:
        assert asyncio.run(while_locked(engine))[0].ask
