import type { EncodedImage, Original } from '../../../main/api/index.ts';
import { Card } from '../../components/Card.tsx';

export const ImageComparison = ({ original: { picture, sent, sentPicture } }: { original: Original }) => (
  <div className="columns">
    <Card title="Original">
      <div className="card-body">
        <InlineImage picture={picture} alt="The tool’s image" />
      </div>
    </Card>
    <Card title="Sent to the model">
      <div className="card-body stack">
        <pre className="fact">{sent}</pre>
        <InlineImage picture={sentPicture} alt="The image that was sent" />
      </div>
    </Card>
  </div>
);

const InlineImage = ({ picture, alt }: { picture?: EncodedImage; alt: string }) =>
  picture && <img className="picture" src={`data:${picture.mediaType};base64,${picture.data}`} alt={alt} />;
