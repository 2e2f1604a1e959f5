import { decodeImage } from '../../../src/assets/images/index.js';
import { convertBack, converter, painted, pixelAt, SEEDS } from '../../assets/images/fixtures.js';

export default Object.entries(SEEDS).map(([id, seeds]) => ({
  name: `image-${id}`,
  seeds,
  async run(input) {
    const image = await decodeImage(input, `input.${id}`);
    // The writers read the original too.
    if (converter(id)?.encode && image.width * image.height <= 4096) {
      await convertBack(id, painted(image, 2, pixelAt(image, image.width - 1, image.height - 1)), input);
    }
  },
}));
