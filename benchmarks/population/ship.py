"""Fit version 1 on the public data: python -m benchmarks.population.ship"""

from tendsto.artifact import SHIPPED
from tendsto.catalog import load_catalog
from tendsto.mining import effects_of
from tendsto.population import Population, Tally
from tests.support.real_people import fitbit, lifesnaps

CREDIT = (
    "LifeSnaps (Yfantidou et al. 2022, doi:10.5281/zenodo.7229547) and Fitbit data "
    "(Furberg et al. 2016, doi:10.5281/zenodo.53894), both CC BY 4.0"
)

if __name__ == "__main__":
    people = [effects_of(history, load_catalog()) for history in (*lifesnaps(), *fitbit())]
    model = Population.of(Tally.of(people))
    model.save(SHIPPED / model.NAME, lineage={**model.lineage, "data": CREDIT})
    print(f"{len(model.learned)} comparisons from {len(people)} people")
