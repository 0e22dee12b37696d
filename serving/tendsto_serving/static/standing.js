// An answer that stands until it is changed: a person's to a card, or a reviewer's to a case.

const underWay = new Set();
let skew = 0;
let lastTime = 0;

/** Answers are timed by the server's clock, since this device's may be wrong. */
export function setClock(now) {
  skew = Date.parse(now) - Date.now();
}

/** Wait for the answers that are on their way, before reading anything that they change. */
export function delivered() {
  return Promise.allSettled(underWay);
}

/**
 * `shown` is what the server is known to hold, and null after a reply was lost. `wanted` is the
 * last answer given. Each is sent at once with its time, so it cannot undo a later one.
 */
export class Standing {
  #given = 0;
  #known = 0;

  constructor(stored, send, draw) {
    Object.assign(this, { shown: stored, wanted: stored, send, draw });
  }

  async give(answer) {
    const number = ++this.#given;
    this.wanted = answer;
    lastTime = Math.max(lastTime + 1, Date.now() + skew);
    const sending = this.send(answer, new Date(lastTime));
    underWay.add(sending);
    try {
      await sending;
      this.#learn(number, answer);
    } catch (error) {
      if (!error.refused) this.#learn(number, null);
      if (number !== this.#given) return;
      this.wanted = this.shown;
      throw error;
    } finally {
      underWay.delete(sending);
    }
  }

  #learn(number, stored) {
    if (number < this.#known) return;
    [this.#known, this.shown] = [number, stored];
    this.draw();
  }
}
